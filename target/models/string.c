/* The str functions of <string.h>, as the byte accesses that they are. */
#include <irqcheck_model.h>

#define text const volatile u8

size_t strlen(text *s)
{
    size_t n = 0;
    while (s[n])
        n++;
    return n;
}

size_t strnlen(text *s, size_t most)
{
    size_t n = 0;
    while (n < most && s[n])
        n++;
    return n;
}

char *strcpy(volatile u8 *to, text *from)
{
    for (size_t i = 0;; i++) {
        u8 c = from[i];
        to[i] = c;
        if (!c)
            return (char *)to;
    }
}

char *strncpy(volatile u8 *to, text *from, size_t n)
{
    u8 c = 1;
    for (size_t i = 0; i < n; i++) {
        if (c)
            c = from[i];
        to[i] = c;
    }
    return (char *)to;
}

char *strcat(volatile u8 *to, text *from)
{
    strcpy(to + strlen(to), from);
    return (char *)to;
}

char *strncat(volatile u8 *to, text *from, size_t n)
{
    volatile u8 *end = to + strlen(to);
    for (u8 c; n > 0 && (c = *from++) != 0; n--)
        *end++ = c;
    *end = 0;
    return (char *)to;
}

int strncmp(text *a, text *b, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        int x = a[i], y = b[i];
        if (x != y || !x)
            return x - y;
    }
    return 0;
}

int strcmp(text *a, text *b)
{
    for (size_t i = 0;; i++) {
        int x = a[i], y = b[i];
        if (x != y || !x)
            return x - y;
    }
}

char *strchr(text *s, int wanted)
{
    for (;; s++) {
        u8 c = *s;
        if (c == (u8)wanted)
            return (char *)s;
        if (!c)
            return 0;
    }
}

char *strrchr(text *s, int wanted)
{
    for (text *last = 0;; s++) {
        u8 c = *s;
        if (c == (u8)wanted)
            last = s;
        if (!c)
            return (char *)last;
    }
}

char *strstr(text *s, text *part)
{
    for (size_t n = strlen(part); strncmp(s, part, n); s++)
        if (!*s)
            return 0;
    return (char *)s;
}

char *strdup(text *s) { return strcpy(__irq_alloc(strlen(s) + 1), s); }

char *strpbrk(text *s, text *set)
{
    for (u8 c; (c = *s) != 0; s++)
        if (strchr(set, c))
            return (char *)s;
    return 0;
}

char *strsep(volatile u8 *volatile *rest, text *separators)
{
    volatile u8 *word = *rest, *end = word ? (u8 *)strpbrk(word, separators) : 0;
    if (end)
        *end++ = 0;
    *rest = end;
    return (char *)word;
}

char *strtok_r(volatile u8 *s, text *separators, volatile u8 *volatile *rest)
{
    if (!s && !(s = *rest))
        return 0;
    for (u8 c; (c = *s) != 0; s++)
        if (!strchr(separators, c)) {
            *rest = s;
            return strsep(rest, separators);
        }
    *rest = 0;
    return 0;
}

char *strtok(volatile u8 *s, text *separators)
{
    static volatile u8 *volatile strtok_position;
    return strtok_r(s, separators, &strtok_position);
}
