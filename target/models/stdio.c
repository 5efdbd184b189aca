/* Formatted output, which changes no argument but the buffer that it prints into. */
#include <irqcheck_model.h>

#define ANY_RESULT { return __irq_input(); }

int printf(void) ANY_RESULT
int fprintf(void) ANY_RESULT
int vprintf(void) ANY_RESULT
int vfprintf(void) ANY_RESULT
int iprintf(void) ANY_RESULT
int printf_P(void) ANY_RESULT
int puts(void) ANY_RESULT
int fputs(void) ANY_RESULT
int fputc(void) ANY_RESULT
int fflush(void) ANY_RESULT
void perror(void) {}

/* Writes any text that fits both the stated size and the buffer. */
int snprintf(volatile u8 *to, size_t size)
{
    size_t length = __irq_input(), room = __irq_extent((void *)to);
    if (size == 0)
        return length & 0x7FFF;
    __irq_assume((length < size) & ((length < room) | (length == 0)));
    for (size_t i = 0; i < length; i++)
        to[i] = __irq_input();
    to[length] = 0;
    return length;
}

int vsnprintf(volatile u8 *to, size_t size) { return snprintf(to, size); }
int sprintf(volatile u8 *to) { return snprintf(to, -1); }
int vsprintf(volatile u8 *to) { return snprintf(to, -1); }
