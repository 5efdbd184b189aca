#ifndef __IRQCHECK_STDNORETURN_H
#define __IRQCHECK_STDNORETURN_H

#define noreturn _Noreturn

#endif
