/* SpaceOS, in which a smaller priority is more urgent. */
#include <irqcheck_model.h>

int OSTaskSpawn(int id, u16 priority, int options, int stack, void *entry, void *argument)
{
    struct irq_task *task = __irq_alloc(sizeof *task);
    __irq_atomic_begin();
    task->held = task->done = 0;
    __irq_set_bits(task, 2, 0xFFFF, 0xFFFF - priority);
    __irq_spawn(entry, argument, task);
    __irq_atomic_end();
    return 0;
}

int OSTaskDelay(int ticks)
{
    BLOCK(IRQ_TIMED);
    return 0;
}
