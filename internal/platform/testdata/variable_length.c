//! isr = ["tick"]
#include <ctype.h>
#include "probe.h"

static volatile int n = 2;
void tick(void) {}

int main(void)
{
    int *p, *q;
    assert(toupper('a') == 'A' && tolower('[') == '[' && isspace('\n') && !isxdigit('g') && !isalpha(-1));
    for (int i = 0; i < 2; i++) {
        int a[n];
        (p = a)[1] = i;
        if (i)
            break;
    }
    *p = 1; /* want invalid-access */
    {
        int b[n];
        *(q = b) = 1;
        goto out;
    }
out:
    return *q; /* want invalid-access */
}
