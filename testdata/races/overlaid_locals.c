// On the 8051, all calls of a function that is not reentrant have the same locals in memory.
//! target = "mcs51"
#include <8051.h>

static char plain(char c)
{
    char digits[2];
    digits[0] = c; //@ W
    return digits[0]; //@ R
}

static char masked(char c) __critical
{
    volatile char copy = c;
    return copy;
}

static char stacked(char c) __reentrant
{
    char digits[2];
    digits[0] = c;
    return digits[0];
}

static char in_register(char c)
{
    char copy = c;
    return copy;
}

void tick(void) __interrupt(1) { plain(1); masked(1); stacked(1); in_register(1); }

void main(void)
{
    IE = 0x82;
    plain(2);
    masked(2);
    stacked(2);
    in_register(2);
}

//= confirmed access-order W W R
