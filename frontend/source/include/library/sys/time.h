#ifndef __IRQCHECK_SYS_TIME_H
#define __IRQCHECK_SYS_TIME_H

#include <time.h>

struct timeval { time_t tv_sec; suseconds_t tv_usec; };

int gettimeofday(struct timeval *, void *);

#endif
