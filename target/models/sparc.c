/* The processor state register of SPARC V8, of which PIL and ET are kept, and BCC's functions for it. */
#include <irqcheck_model.h>

#define SUPERVISOR 0x80

/* The level of the kernel's timer is not known, so only 15 is taken to stop task switches. */
static void set_level(u8 level)
{
    __irq_atomic_begin();
    BYTE(LEVEL) = level;
    BYTE(FAULT_MASK) = level == 15;
    __irq_atomic_end();
}

u32 bcc_get_psr(void)
{
    __irq_atomic_begin();
    u32 psr = BYTE(LEVEL) << 8 | BYTE(FLAG) << 5 | SUPERVISOR;
    __irq_atomic_end();
    return psr;
}

void bcc_set_psr(u32 psr)
{
    __irq_atomic_begin();
    set_level(psr >> 8 & 15);
    BYTE(FLAG) = psr >> 5 & 1;
    __irq_atomic_end();
}

void __model_xor_psr(u32 a, u32 b) { bcc_set_psr(a ^ b); }

int bcc_get_pil(void) { return BYTE(LEVEL); }

int bcc_set_pil(u8 level)
{
    u8 old = BYTE(LEVEL);
    set_level(level & 15);
    return old;
}

int bcc_int_disable(void) { return bcc_set_pil(15); }
void bcc_int_enable(u8 level) { set_level(level & 15); }
