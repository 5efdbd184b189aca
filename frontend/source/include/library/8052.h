#ifndef __IRQCHECK_8052_H
#define __IRQCHECK_8052_H

#include <8051.h>
#include <reg52.h>

#define TF2_VECTOR 5

#endif
