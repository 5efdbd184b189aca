/* What the built-in models share. These macros are defined for them: the addresses of the
 * target's reserved bytes; FLAG, FLAG_MASK and FLAG_OPEN for its global enable bit; its and the
 * kernel's settings; USES_f for each modelled function f that the program names; and LINKS_m
 * for each model m.c that is linked. */
#include <irqcheck.h>

#define size_t __SIZE_TYPE__
#define u8 unsigned char
#define u16 unsigned short
#define u32 unsigned long

#define BYTE(address) (*(u8 *)(address))
#define FLAG_IS_OPEN() ((BYTE(FLAG) & FLAG_MASK) == FLAG_OPEN)
#define SET_FLAG(open) __irq_set_bits((void *)FLAG, 1, FLAG_MASK, (u8)(FLAG_OPEN ^ -!(open)))
#define OPEN_FLAG() __irq_unmask((void *)FLAG, 1, FLAG_MASK, FLAG_OPEN)
#define CLOSE_FLAG() __irq_mask((void *)FLAG, 1, FLAG_MASK, FLAG_OPEN ^ FLAG_MASK)

/* Lets other tasks run, by waiting for a byte that stays zero. */
#define BLOCK(patience) (__irq_wait(&__model_never, patience), __irq_atomic_end())
static const u8 __model_never = 0;

/* Starts a task with a new record of the given size. Call it inside an atomic section. */
static inline void *spawn_task(void *code, void *argument, u16 priority, size_t size)
{
    struct irq_task *task = __irq_alloc(size);
    task->held = task->done = 0;
    __irq_set_bits(task, 2, 0xFFFF, priority);
    __irq_spawn(code, argument, task);
    return task;
}
