/* The intrinsics of IAR's compilers. On Arm and the MSP430, the target's model has them under these names. */
#pragma once

typedef unsigned __istate_t;

#if defined __SDCC_stm8
#define __enable_interrupt() ({ __asm__("rim"); })
#define __disable_interrupt() ({ __asm__("sim"); })
#define __wait_for_interrupt() ({ __asm__("wfi"); })
#define __halt() ({ __asm__("halt"); })
#define __no_operation() ((void)0)
#elif defined __AVR__
#define __enable_interrupt() ({ __asm__("sei"); })
#define __disable_interrupt() ({ __asm__("cli"); })
#define __sleep() ({ __asm__("sleep"); })
#define __save_interrupt() (*(volatile unsigned char *)0x5F)
#define __restore_interrupt(state) ((void)(__save_interrupt() = (state)))
#define __no_operation() ((void)0)
#define __watchdog_reset() ((void)0)
#define __delay_cycles(count) ((void)0)
#endif
