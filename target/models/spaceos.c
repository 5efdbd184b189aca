/* SpaceOS, in which a smaller priority is more urgent. */
#include <irqcheck_kernel.h>

int OSTaskSpawn(int id, u16 priority, int options, int stack, void *entry, void *argument)
{
    start_task(entry, argument, URGENCY(priority));
    return 0;
}

int OSTaskDelay(int ticks)
{
    BLOCK(IRQ_TIMED);
    return 0;
}
