/* FreeRTOS event groups. */
#include <irqcheck_freertos.h>

void *xEventGroupCreate(void) { creating(); return new_flags(0); }
void *xEventGroupCreateStatic(void) { return new_flags(0); }
void vEventGroupDelete(void *group) { from_task(); __irq_free(group); }

ticks xEventGroupWaitBits(void *group, ticks wanted, base clears, base all, ticks wait)
{
    from_task();
    return await_flags(group, wanted, (all != 0) * ALL | (clears != 0) * CONSUMES, PATIENCE(wait));
}

ticks xEventGroupSetBits(void *group, ticks set) { from_task(); return set_flags(group, -1, set); }
ticks xEventGroupClearBits(void *group, ticks clear) { from_task(); return clear_flags(group, clear); }
ticks xEventGroupGetBits(void *group) { return xEventGroupClearBits(group, 0); }
ticks xEventGroupGetBitsFromISR(void *group) { return clear_flags(group, 0); }

/* A handler leaves the change to the timer task. */
void vEventGroupSetBitsCallback(void *group, u32 set) { set_flags_later(group, set); }
void vEventGroupClearBitsCallback(void *group, u32 clear) { clear_flags_later(group, clear); }
base xEventGroupSetBitsFromISR(void *group, ticks set, base *woken) { from_isr(woken); return pend(vEventGroupSetBitsCallback, group, (void *)set); }
base xEventGroupClearBitsFromISR(void *group, ticks clear) { check_level(); return pend(vEventGroupClearBitsCallback, group, (void *)clear); }
