/* POSIX semaphores, with the layout that irqcheck's models use. */
#ifndef _SEMAPHORE_H
#define _SEMAPHORE_H

typedef struct { unsigned __words[2]; } sem_t;

#define SEM_FAILED ((sem_t *)0)

struct timespec;

int sem_init(sem_t *, int, unsigned);
int sem_destroy(sem_t *);
sem_t *sem_open(const char *, int, ...);
int sem_wait(sem_t *);
int sem_trywait(sem_t *);
int sem_timedwait(sem_t *, const struct timespec *);
int sem_post(sem_t *);
int sem_getvalue(sem_t *, int *);

#endif
