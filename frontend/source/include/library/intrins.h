#ifndef __IRQCHECK_INTRINS_H
#define __IRQCHECK_INTRINS_H

/* Keil's intrinsic functions for the 8051. */
#define _nop_() __asm__ volatile("nop")
/* One instruction, JBC, tests the bit and clears it. */
#define _testbit_(b) ({ __irq_atomic_begin(); _Bool __was = (b); (b) = 0; __irq_atomic_end(); __was; })
void __irq_atomic_begin(void);
void __irq_atomic_end(void);

static inline unsigned char _crol_(unsigned char __x, unsigned char __n) { return __x << (__n & 7) | __x >> (-__n & 7); }
static inline unsigned char _cror_(unsigned char __x, unsigned char __n) { return __x >> (__n & 7) | __x << (-__n & 7); }
static inline unsigned int _irol_(unsigned int __x, unsigned char __n) { return __x << (__n & 15) | __x >> (-__n & 15); }
static inline unsigned int _iror_(unsigned int __x, unsigned char __n) { return __x >> (__n & 15) | __x << (-__n & 15); }
static inline unsigned long _lrol_(unsigned long __x, unsigned char __n) { return __x << (__n & 31) | __x >> (-__n & 31); }
static inline unsigned long _lror_(unsigned long __x, unsigned char __n) { return __x >> (__n & 31) | __x << (-__n & 31); }

#endif
