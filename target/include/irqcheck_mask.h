/* Critical sections that nest. They set BASEPRI to MASK_LEVEL if a model defines that and the
 * chip has it, and else close the global enable bit. */
#include <irqcheck_model.h>

#if defined __thumb2__ && MASK_LEVEL
#define MASK_BYTE LEVEL
#define MASKED (MASK_LEVEL & 0xFF00 >> __NVIC_PRIO_BITS & 0xFF)
#define UNMASKED 0
#define MASK() __irq_mask((void *)LEVEL, 1, 0xFF, MASKED)
#define UNMASK() __irq_unmask((void *)LEVEL, 1, 0xFF, 0)
#define RESTORE(saved) (BYTE(LEVEL) = (saved))
#else
#define MASK_BYTE FLAG
#define MASKED (FLAG_OPEN ^ FLAG_MASK)
#define UNMASKED FLAG_OPEN
#define MASK() CLOSE_FLAG()
#define UNMASK() OPEN_FLAG()
#define RESTORE(saved) __irq_set_bits((void *)FLAG, 1, FLAG_MASK, saved)
#endif

static inline u8 __model_save_and_mask(void)
{
    u8 saved = BYTE(MASK_BYTE);
    RESTORE(MASKED);
    return saved;
}

#define IS_MASKED() ((BYTE(MASK_BYTE) & (MASK_BYTE == FLAG ? FLAG_MASK : 0xFF)) != UNMASKED)

/* A critical section for calls that pass no state. The outermost one keeps it. */
u8 __model_outer_mask;

static inline void __model_enter_critical(void)
{
    __irq_atomic_begin();
    if (!BYTE(NESTING))
        __model_outer_mask = IS_MASKED();
    MASK();
    BYTE(NESTING)++;
    __irq_atomic_end();
}

/* The count is zero already if the task has blocked in the section. */
static inline void __model_leave_critical(void)
{
    __irq_atomic_begin();
    u8 depth = BYTE(NESTING);
    BYTE(NESTING) = depth - (depth != 0);
    if (depth <= 1 && !__model_outer_mask)
        UNMASK();
    __irq_atomic_end();
}
