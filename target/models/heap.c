/* Allocation, which never fails. */
#include <irqcheck_model.h>

void *malloc(size_t size) { return __irq_alloc(size); }
void *aligned_alloc(size_t alignment, size_t size) { return __irq_alloc(size); }
void free(void *p) { __irq_free(p); }

void *calloc(size_t count, size_t size)
{
    size *= count;
    volatile u8 *p = __irq_alloc(size);
    for (size_t i = 0; i < size; i++)
        p[i] = 0;
    return (void *)p;
}

void *realloc(void *old, size_t size)
{
    volatile u8 *p = __irq_alloc(size);
    size_t kept = __irq_extent(old);
    for (size_t i = 0; i < size; i++)
        if (i < kept)
            p[i] = ((volatile u8 *)old)[i];
    __irq_free(old);
    return (void *)p;
}
