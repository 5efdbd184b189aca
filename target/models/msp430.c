/* The intrinsics of the MSP430 compilers. Of the status register, only GIE is kept. */
#include <irqcheck_model.h>

#define GIE 0x08
#define CPUOFF 0x10

void __disable_interrupt(void) { CLOSE_FLAG(); }
void __enable_interrupt(void) { OPEN_FLAG(); }
void _disable_interrupts(void) { CLOSE_FLAG(); }
void _enable_interrupts(void) { OPEN_FLAG(); }
void _DINT(void) { CLOSE_FLAG(); }
void _EINT(void) { OPEN_FLAG(); }
void __dint(void) { CLOSE_FLAG(); }
void __eint(void) { OPEN_FLAG(); }
u16 __get_SR_register(void) { return BYTE(FLAG) << 3; }
u16 __get_interrupt_state(void) { return __get_SR_register(); }
void __set_interrupt_state(u16 state) { BYTE(FLAG) = state >> 3 & 1; }
void __bic_SR_register(u16 bits) { if (bits & GIE) CLOSE_FLAG(); }

void __bis_SR_register(u16 bits)
{
    __irq_atomic_begin();
    if (bits & GIE)
        OPEN_FLAG();
    if (bits & CPUOFF)
        __irq_sleep();
    __irq_atomic_end();
}

/* A sleeping processor may wake at any time, so leaving a low-power mode changes nothing. */
void __bic_SR_register_on_exit(u16 bits) { if (bits & GIE) __irq_unsupported("clearing GIE on exit from a handler"); }
void __bis_SR_register_on_exit(void) {}
void __low_power_mode_off_on_exit(void) {}

void _BIS_SR(u16 bits) { __bis_SR_register(bits); }
void _BIC_SR(u16 bits) { __bic_SR_register(bits); }
void _BIC_SR_IRQ(u16 bits) { __bic_SR_register_on_exit(bits); }
void __low_power_mode_0(void) { __bis_SR_register(GIE | CPUOFF); }
void __low_power_mode_1(void) { __bis_SR_register(GIE | CPUOFF); }
void __low_power_mode_2(void) { __bis_SR_register(GIE | CPUOFF); }
void __low_power_mode_3(void) { __bis_SR_register(GIE | CPUOFF); }
void __low_power_mode_4(void) { __bis_SR_register(GIE | CPUOFF); }

void __no_operation(void) {}
void __delay_cycles(void) {}
u16 __even_in_range(u16 value) { return value; }
u16 __swap_bytes(u16 x) { return x << 8 | x >> 8; }

/* The names of mspgcc. */
u16 __read_status_register(void) { return __get_SR_register(); }
void __write_status_register(u16 state) { __set_interrupt_state(state); }
void __bis_status_register(u16 bits) { __bis_SR_register(bits); }
void __bic_status_register(u16 bits) { __bic_SR_register(bits); }
void __bic_status_register_on_exit(u16 bits) { __bic_SR_register_on_exit(bits); }
void __bis_status_register_on_exit(void) {}
void __nop(void) {}
