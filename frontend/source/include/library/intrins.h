#ifndef __IRQCHECK_INTRINS_H
#define __IRQCHECK_INTRINS_H

/* Keil's intrinsic functions for the 8051. */
/* One instruction, JBC, tests the bit and clears it. */
#define _testbit_(b) ({ __irq_atomic_begin(); _Bool __was = (b); (b) = 0; __irq_atomic_end(); __was; })
void __irq_atomic_begin(void);
void __irq_atomic_end(void);

void _nop_(void);
unsigned char _crol_(unsigned char, unsigned char);
unsigned char _cror_(unsigned char, unsigned char);
unsigned int _irol_(unsigned int, unsigned char);
unsigned int _iror_(unsigned int, unsigned char);
unsigned long _lrol_(unsigned long, unsigned char);
unsigned long _lror_(unsigned long, unsigned char);

#endif
