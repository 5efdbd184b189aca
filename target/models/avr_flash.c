/* The functions of <avr/pgmspace.h>. Flash is ordinary memory here. */
#include <irqcheck_model.h>

void *memcpy_P(volatile u8 *to, const u8 *from, size_t n)
{
    for (size_t i = 0; i < n; i++)
        to[i] = from[i];
    return (void *)to;
}

size_t __strlen_P(const u8 *s)
{
    size_t n = 0;
    while (s[n])
        n++;
    return n;
}

size_t strlen_P(const u8 *s) { return __strlen_P(s); }
char *strcpy_P(volatile u8 *to, const u8 *from) { return memcpy_P(to, from, __strlen_P(from) + 1); }
