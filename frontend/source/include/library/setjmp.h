#ifndef __IRQCHECK_SETJMP_H
#define __IRQCHECK_SETJMP_H

typedef long jmp_buf[16];

int setjmp(jmp_buf);
_Noreturn void longjmp(jmp_buf, int);

#endif
