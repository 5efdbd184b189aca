#include <stdlib.h>
char line[8];
volatile char ready;
void use(long, char);
void isr(void) { if (!ready) { line[0] = line[1] = '7'; ready = 1; } }
void main(void) {
    for (;;) {
        if (!ready) continue;
        char *end;
        long n = strtol(line, &end, 10);
#if BROKEN == 1 /* it looks too far past the number */
        end += 7;
#endif
        use(n, *end);
        ready = 0;
    }
}
