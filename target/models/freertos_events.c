/* FreeRTOS event groups. */
#include <irqcheck_freertos.h>

struct waiter {
    struct waiter *next;
    ticks wanted, seen;
    u8 all, clears, woken;
};

struct group {
    ticks bits;
    struct waiter *first;
};

#define SATISFIES(bits, wanted, all) ((all) ? ((bits) & (wanted)) == (wanted) : ((bits) & (wanted)) != 0)

void *xEventGroupCreate(void)
{
    struct group *group = __irq_alloc(sizeof *group);
    group->bits = 0;
    group->first = 0;
    return group;
}

void *xEventGroupCreateStatic(void) { return xEventGroupCreate(); }

ticks xEventGroupWaitBits(struct group *group, ticks wanted, base clears, base all, ticks wait)
{
    struct waiter self;
    __irq_atomic_begin();
    ticks bits = group->bits;
    int met = SATISFIES(bits, wanted, all);
    if (met && clears)
        group->bits = bits & ~wanted;
    if (!met) {
        self.next = group->first;
        self.wanted = wanted;
        self.all = all != 0;
        self.clears = clears != 0;
        self.woken = 0;
        group->first = &self;
    }
    __irq_atomic_end();
    if (met)
        return bits;

    bits = __irq_wait(&self.woken, PATIENCE(wait)) ? self.seen : group->bits;
    struct waiter **link = &group->first;
    while (*link != &self)
        link = &(*link)->next;
    *link = self.next;
    __irq_atomic_end();
    return bits;
}

ticks xEventGroupSetBits(struct group *group, ticks set)
{
    __irq_atomic_begin();
    ticks bits = group->bits | set, kept = bits;
    for (struct waiter *w = group->first; w; w = w->next) {
        if (!w->woken && SATISFIES(bits, w->wanted, w->all)) {
            w->woken = 1;
            w->seen = bits;
            if (w->clears)
                kept &= ~w->wanted;
        }
    }
    group->bits = kept;
    __irq_atomic_end();
    return kept;
}

ticks xEventGroupClearBits(struct group *group, ticks clear)
{
    __irq_atomic_begin();
    ticks bits = group->bits;
    group->bits = bits & ~clear;
    __irq_atomic_end();
    return bits;
}

ticks xEventGroupGetBits(void *group) { return xEventGroupClearBits(group, 0); }
ticks xEventGroupGetBitsFromISR(void *group) { return xEventGroupClearBits(group, 0); }

/* The kernel leaves these two to its timer task. Here they act at once. */
base xEventGroupClearBitsFromISR(void *group, ticks clear) { CHECK_LEVEL(); xEventGroupClearBits(group, clear); return 1; }

base xEventGroupSetBitsFromISR(void *group, ticks set, base *woken)
{
    FROM_ISR(woken);
    xEventGroupSetBits(group, set);
    return 1;
}

/* Without the trace facility, the two functions above are macros for a call of one of these. */
void vEventGroupSetBitsCallback(void *group, u32 set) { xEventGroupSetBits(group, set); }
void vEventGroupClearBitsCallback(void *group, u32 clear) { xEventGroupClearBits(group, clear); }
