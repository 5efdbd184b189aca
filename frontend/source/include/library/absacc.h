#ifndef __IRQCHECK_ABSACC_H
#define __IRQCHECK_ABSACC_H

/* Keil's arrays over whole address spaces. */
#define CBYTE ((volatile unsigned char __code *)0)
#define DBYTE ((volatile unsigned char __data *)0)
#define PBYTE ((volatile unsigned char __pdata *)0)
#define XBYTE ((volatile unsigned char __xdata *)0)
#define CWORD ((volatile unsigned int __code *)0)
#define DWORD ((volatile unsigned int __data *)0)
#define PWORD ((volatile unsigned int __pdata *)0)
#define XWORD ((volatile unsigned int __xdata *)0)

#endif
