/* FreeRTOS task notifications. */
#include <irqcheck_freertos.h>

enum { NO_ACTION, SET_BITS, INCREMENT, SET_VALUE, SET_IF_TAKEN };

#define SLOT(handle, index) (((struct task *)(handle))->slots + (index))

static base notify(struct slot *slot, u32 value, u8 action, volatile u32 *previous)
{
    base done = 1;
    __irq_atomic_begin();
    if (previous)
        *previous = slot->value;
    if (action == SET_BITS)
        slot->value |= value;
    if (action == INCREMENT)
        slot->value++;
    if (action == SET_IF_TAKEN)
        done = !(slot->pending & 1);
    if (action >= SET_VALUE && done)
        slot->value = value;
    slot->pending = 1;
    __irq_atomic_end();
    return done;
}

static u32 take_count(struct slot *slot, base clears, ticks wait)
{
    from_task();
    __irq_atomic_begin();
    slot->pending = slot->value != 0;
    __irq_atomic_end();
    sleep_on(&slot->pending, PATIENCE(wait));
    u32 value = slot->value;
    slot->value = clears ? 0 : value - (value != 0);
    slot->pending = 0;
    finish(PATIENCE(wait));
    return value;
}

static base await_value(struct slot *slot, u32 clear_before, u32 clear_after, volatile u32 *value, ticks wait)
{
    from_task();
    __irq_atomic_begin();
    if (!(slot->pending &= 1) && clear_before)
        slot->value &= ~clear_before;
    __irq_atomic_end();
    sleep_on(&slot->pending, PATIENCE(wait));
    int notified = slot->pending & 1;
    if (value)
        *value = slot->value;
    if (notified)
        slot->value &= ~clear_after;
    slot->pending = 0;
    finish(PATIENCE(wait));
    return notified;
}

/* Version 10.4 gave these functions an index, as their second argument. */
#if tskKERNEL_VERSION_MAJOR * 100 + tskKERNEL_VERSION_MINOR >= 1004
#define INDEX_PARAMETER , ubase index
#define INDEX index
#else
#define INDEX_PARAMETER
#define INDEX 0
#endif

base xTaskGenericNotify(void *task INDEX_PARAMETER, u32 value, u8 action, u32 *previous)
{
    from_task();
    return notify(SLOT(task, INDEX), value, action, previous);
}

base xTaskGenericNotifyFromISR(void *task INDEX_PARAMETER, u32 value, u8 action, u32 *previous, base *woken)
{
    from_isr(woken);
    return notify(SLOT(task, INDEX), value, action, previous);
}

void vTaskGenericNotifyGiveFromISR(void *task, ubase index, base *woken)
{
    from_isr(woken);
    notify(SLOT(task, index), 0, INCREMENT, 0);
}

u32 ulTaskGenericNotifyTake(ubase index, base clears, ticks wait) { return take_count(SLOT(__irq_self(), index), clears, wait); }

base xTaskGenericNotifyWait(ubase index, u32 before, u32 after, u32 *value, ticks wait)
{
    return await_value(SLOT(__irq_self(), index), before, after, value, wait);
}

base xTaskGenericNotifyStateClear(void *task, ubase index)
{
    struct slot *slot = SLOT(TASK(task), index);
    from_task();
    __irq_atomic_begin();
    base pending = slot->pending & 1;
    slot->pending = 0;
    __irq_atomic_end();
    return pending;
}

u32 ulTaskGenericNotifyValueClear(void *task, ubase index, u32 bits)
{
    struct slot *slot = SLOT(TASK(task), index);
    from_task();
    __irq_atomic_begin();
    u32 value = slot->value;
    slot->value = value & ~bits;
    __irq_atomic_end();
    return value;
}

/* Functions in older kernels and macros in newer ones. */
base xTaskNotify(void *task, u32 value, u8 action) { from_task(); return notify(SLOT(task, 0), value, action, 0); }
base xTaskNotifyGive(void *task) { return xTaskNotify(task, 0, INCREMENT); }
void vTaskNotifyGiveFromISR(void *task, base *woken) { vTaskGenericNotifyGiveFromISR(task, 0, woken); }
u32 ulTaskNotifyTake(base clears, ticks wait) { return ulTaskGenericNotifyTake(0, clears, wait); }
base xTaskNotifyWait(u32 before, u32 after, u32 *value, ticks wait) { return xTaskGenericNotifyWait(0, before, after, value, wait); }
base xTaskNotifyStateClear(void *task) { return xTaskGenericNotifyStateClear(task, 0); }

base xTaskNotifyFromISR(void *task, u32 value, u8 action, base *woken)
{
    from_isr(woken);
    return notify(SLOT(task, 0), value, action, 0);
}
