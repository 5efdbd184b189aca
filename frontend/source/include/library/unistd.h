#ifndef __IRQCHECK_UNISTD_H
#define __IRQCHECK_UNISTD_H

#include <sys/types.h>

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2

unsigned sleep(unsigned);
int usleep(useconds_t);
int pause(void);
unsigned alarm(unsigned);
ssize_t read(int, void *, size_t);
ssize_t write(int, const void *, size_t);
off_t lseek(int, off_t, int);
int close(int);
int pipe(int[2]);
int isatty(int);
pid_t getpid(void);
_Noreturn void _exit(int);

#endif
