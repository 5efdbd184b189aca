/* Sleeping orders nothing among threads that interleave freely. */
#include <irqcheck_model.h>

unsigned sleep(void) { return 0; }
int usleep(void) { return 0; }
int nanosleep(void) { return 0; }
int clock_nanosleep(void) { return 0; }
int sched_yield(void) { return 0; }
int pthread_yield(void) { return 0; }
int thrd_sleep(void) { return 0; }
void thrd_yield(void) {}
