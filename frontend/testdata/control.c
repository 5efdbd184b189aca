#include <assert.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>

struct pair { char a; long b; };
static int trail;

static void note(int *digit) { trail = trail * 10 + *digit; }
#define SCOPED(name, digit) int name __attribute__((cleanup(note))) = digit

static int cleanups(int way)
{
    trail = 0;
    SCOPED(a, 1);
    for (SCOPED(b, 2);;) {
        SCOPED(c, 3);
        if (way == 0) break;
        if (way == 1) return trail;
        if (way-- == 2) goto out;
        continue;
    }
    trail = trail * 10 + 9;
out:
    return 0;
}

static int classify(long n)
{
    int r = 0;
    switch (n) {
    case -5 ... -1: return -1;
    default: r += 100;
    case 1: case 2: r += 1; break;
    case 70000: for (;;) { case 3: r += 3; break; } r *= 2;
    }
    return r;
}

static int unrolled(int n)
{
    int done = 0, turns = (n + 2) / 3;
    switch (n % 3) { case 0: do { done++; case 2: done++; case 1: done++; } while (--turns > 0); }
    return done;
}

static long total(const char *kinds, va_list list)
{
    long sum = 0;
    for (; *kinds; kinds++)
        sum += *kinds == 'i' ? va_arg(list, int) : *kinds == 'd' ? (long)va_arg(list, double)
             : *kinds == 'p' ? *va_arg(list, int *) : va_arg(list, struct pair).b;
    return sum;
}

static long twice(const char *kinds, ...)
{
    va_list list, copy;
    va_start(list, kinds);
    va_copy(copy, list);
    long sum = total(kinds, list) + total(kinds, copy);
    va_end(list);
    return sum;
}

static int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
static int through(int n) { int *p = &n; return ++*p; }
static int (*pick(int which))(int) { static int (*const all[])(int) = {factorial, &through}; return all[which]; }
old_style(c, f) char c; float f; { return c + (int)f; }

int main(void)
{
    assert((cleanups(0), trail == 3291) && cleanups(1) == 0 && trail == 321);
    assert((cleanups(2), trail == 321) && (cleanups(3), trail == 3321));
    assert(classify(-3) == -1 && classify(0) == 101 && classify(2) == 1 && classify(3) == 6 && classify(70000) == 6);
    assert(unrolled(7) == 7 && unrolled(9) == 9);
    int three = 3;
    assert(twice("idps", (char)1, 2.5f, &three, (struct pair){0, 4}) == 20 && twice("") == 0);
    assert(pick(0)(5) == 120 && (**pick(1))(5) == 6 && pick(0) == factorial && pick(1) != factorial);
    int (*unknown)() = old_style;
    assert(old_style(257, 2.5) == 3 && unknown(257, 2.5) == 3 && later(4) == 5);
    assert(({ int i = 0, n = 0; do { if (i == 2) continue; n += i; } while (++i < 5); n; }) == 8);
    assert(({ __label__ again; int n = 0; again: if (++n < 3) goto again; n; }) == 3);
    assert(({ __label__ again; int n = 0; goto again; if (0) { again: n = 4; } n; }) == 4);
    if (0) { static char unreached[1 ? 2 : 3]; }
    assert(sizeof(char[0 ? sizeof(char[1 || 2]) : 2]) == 2 && too_early(1, 2) == 1);
    assert(({ int x = 1; { int x = 2; x++; } x; }) == 1);
    assert(({ int x = 4, y; __asm__("" : "=r"(y) : "0"(x)); __asm__ volatile("" : "+r"(y) :: "memory"); y; }) == 4);

    static _Atomic uint32_t shared = 5;
    static uint16_t plain;
    uint32_t expected = 1;
    assert(shared++ == 5 && (shared += 2) == 8 && atomic_fetch_sub(&shared, 1) == 8 && atomic_exchange(&shared, 2) == 7);
    assert(!atomic_compare_exchange_strong(&shared, &expected, 9) && expected == 2);
    assert(atomic_compare_exchange_strong(&shared, &expected, 9) && atomic_load(&shared) == 9);
    assert(__atomic_or_fetch(&plain, 6, __ATOMIC_RELAXED) == 6 && __sync_fetch_and_nand(&plain, 3) == 6 && plain == 0xFFFD);
    assert(__sync_val_compare_and_swap(&plain, 0xFFFD, 1) == 0xFFFD && !__sync_bool_compare_and_swap(&plain, 0, 2));
    int sum = 0;
    int add(int n) { static int calls; if (n < 0) goto out; sum += n; out: return ++calls; }
    if (add(2) + add(-1) == 3) goto out;
    assert(0);
out:
    assert(sum == 2 && add(add(1)) == 4 && sum == 6);
    static atomic_flag taken = ATOMIC_FLAG_INIT;
    assert(!atomic_flag_test_and_set(&taken) && atomic_flag_test_and_set(&taken));
    return 0;
}

int too_early(int n) { return n; }
int later(int n) { return n + 1; }
