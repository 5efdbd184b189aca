/* The few definitions of avr-libc that the example uses, so that it runs without avr-libc.
   A real project includes <avr/io.h> and <avr/interrupt.h>. */
#include <stdint.h>

#define PORTB  (*(volatile uint8_t *)0x25)
#define SREG   (*(volatile uint8_t *)0x5F)
#define TIMSK0 (*(volatile uint8_t *)0x6E)
#define TOIE0  0

#define TIMER0_OVF_vect __vector_16
#define ISR(vector) __attribute__((signal, used)) void vector(void)
#define cli() __asm__ volatile("cli" ::: "memory")
#define sei() __asm__ volatile("sei" ::: "memory")
