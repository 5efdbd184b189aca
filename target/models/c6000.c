/* The GIE bit of C6000, through the intrinsics of TI's compiler. */
#include <irqcheck_model.h>

__attribute__((at(FLAG))) volatile unsigned CSR;

unsigned _disable_interrupts(void)
{
    u8 old = BYTE(FLAG);
    CLOSE_FLAG();
    return old;
}

unsigned _enable_interrupts(void)
{
    u8 old = BYTE(FLAG);
    OPEN_FLAG();
    return old;
}

void _restore_interrupts(u8 old) { BYTE(FLAG) = old; }

/* DINT saves GIE in SGIE, which RINT reads. No handler arrives in between. */
static u8 saved;

void __model_dint(void)
{
    __irq_atomic_begin();
    saved = _disable_interrupts();
    __irq_atomic_end();
}

void __model_rint(void) { _restore_interrupts(saved); }
