/* The mem functions of <string.h>, as the byte accesses that they are. */
#include <irqcheck_model.h>

void *memcpy(void *to, const void *from, size_t n)
{
    for (size_t i = 0; i < n; i++)
        ((volatile u8 *)to)[i] = ((const volatile u8 *)from)[i];
    return to;
}

/* The name that SDCC's <string.h> uses. */
void *__memcpy(void *to, const void *from, size_t n) { return memcpy(to, from, n); }

void *memmove(void *to, const void *from, size_t n)
{
    if ((size_t)to - (size_t)from >= n)
        return memcpy(to, from, n);
    for (size_t i = 0; i < n; i++)
        ((volatile u8 *)to)[n - 1 - i] = ((const volatile u8 *)from)[n - 1 - i];
    return to;
}

void *memset(void *to, int value, size_t n)
{
    for (size_t i = 0; i < n; i++)
        ((volatile u8 *)to)[i] = value;
    return to;
}

void bzero(void *to, size_t n) { memset(to, 0, n); }

int memcmp(const volatile u8 *a, const volatile u8 *b, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        int difference = a[i] - b[i];
        if (difference)
            return difference;
    }
    return 0;
}

void *memchr(const volatile u8 *s, int c, size_t n)
{
    for (size_t i = 0; i < n; i++)
        if (s[i] == (u8)c)
            return (void *)(s + i);
    return 0;
}
