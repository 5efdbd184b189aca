/* AVR instructions, and the functions of avr-libc that are written in assembly. */
#include <irqcheck_model.h>

#define IO(port) ((void *)(__AVR_SFR_OFFSET__ + (port)))

void __builtin_avr_cli(void) { CLOSE_FLAG(); }
void __builtin_avr_sei(void) { OPEN_FLAG(); }
void __builtin_avr_sleep(void) { __irq_sleep(); }
u8 __builtin_avr_swap(u8 x) { return x << 4 | x >> 4; }
u8 __model_get_sreg(void) { return BYTE(FLAG); }
void __model_set_sreg(u8 value) { BYTE(FLAG) = value; }
void __model_sbi(u8 port, u8 bit) { __irq_set_bits((volatile void *)IO(port), 1, 1 << bit, 0xFF); }
void __model_cbi(u8 port, u8 bit) { __irq_set_bits((volatile void *)IO(port), 1, 1 << bit, 0); }

/* The helpers of ATOMIC_BLOCK, so that a mask changes on the program's line and not in the header. */
u8 __iCliRetVal(void) { CLOSE_FLAG(); return 1; }
u8 __iSeiRetVal(void) { OPEN_FLAG(); return 1; }
void __iCliParam(void) { CLOSE_FLAG(); }
void __iSeiParam(void) { OPEN_FLAG(); }
void __iRestore(const u8 *saved) { BYTE(FLAG) = *saved; }

u8 __model_flash8(const u8 *p) { return *p; }
u16 __model_flash16(const u16 *p) { return *p; }
u32 __model_flash32(const u32 *p) { return *p; }

/* Time is not modelled, and neither are the watchdog's reset and the clock. */
void __builtin_avr_nop(void) {}
void __builtin_avr_wdr(void) {}
void __builtin_avr_delay_cycles(void) {}
void _delay_ms(void) {}
void _delay_us(void) {}
void _delay_loop_1(void) {}
void _delay_loop_2(void) {}
void wdt_enable(void) {}
void wdt_disable(void) {}
void clock_prescale_set(void) {}
