#ifndef __IRQCHECK_STRINGS_H
#define __IRQCHECK_STRINGS_H

#include <string.h>

void bzero(void *, size_t);
void bcopy(const void *, void *, size_t);
int ffs(int);

#endif
