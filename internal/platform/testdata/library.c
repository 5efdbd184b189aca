//! isr = ["tick"]
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "probe.h"

void tick(void) {}

int main(void)
{
    char a[8] = "abcdef", b[8];
    int x = 5, *p = &x, *q;
    memcpy(&q, &p, sizeof q);
    assert(*q == 5);
    assert(strlen(a) == 6 && strnlen(a, 2) == 2);
    assert(strcpy(b, a) == b && !strcmp(a, b) && !memcmp(a, b, 7));
    memmove(b + 1, b, 3);
    assert(!strcmp(b, "aabcef"));
    memmove(b, b + 2, 3);
    assert(!strcmp(b, "bcecef") && strcmp(b, a) > 0 && strncmp("ab", "ac", 1) == 0 && strncmp("ab", "ac", 2) < 0);
    strncpy(b, "x", 4);
    assert(b[0] == 'x' && b[3] == 0 && b[4] == 'e');
    strncat(strcat(b, "y"), "zw", 1);
    assert(!strcmp(b, "xyz"));
    assert(strchr(a, 'c') == a + 2 && !strrchr(a, 'q') && strstr(a, "de") == a + 3 && memchr(a, 'b', 3) == a + 1);
    printf("%s %p", a, p);
    assert(x == 5 && a[0] == 'a' && abs(-3) == 3 && rand() >= 0);
    assert(snprintf(b, 2, "%d", x) < 2);
    assert(b[0] == 'x'); /* want assertion */

    char *heap = calloc(2, 2);
    assert(heap[3] == 0);
    memset(heap, 7, 5); /* want invalid-access */
    char *grown = realloc(heap, 8);
    assert(grown[3] == 7);
    *heap = 0; /* want invalid-access */
    free(grown);
    exit(0);
    REACHED();
}
