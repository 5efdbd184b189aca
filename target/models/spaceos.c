/* SpaceOS, in which a smaller priority is more urgent. */
#include <irqcheck_model.h>

int OSTaskSpawn(int id, u16 priority, int options, int stack, void *entry, void *argument)
{
    __irq_atomic_begin();
    spawn_task(entry, argument, 0xFFFF - priority, sizeof(struct irq_task));
    __irq_atomic_end();
    return 0;
}

int OSTaskDelay(int ticks)
{
    BLOCK(IRQ_TIMED);
    return 0;
}
