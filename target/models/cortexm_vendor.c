/* What ST's libraries do to the core, for programs that come without their sources. */
#include <irqcheck_model.h>

#define SYSTICK_CONTROL ((void *)0xE000E010)

void NVIC_PriorityGroupConfig(u32 group) { *(u32 *)0xE000ED0C = 0x05FA0000 | group; }

u32 HAL_SYSTICK_Config(u32 ticks) { *(u32 *)0xE000E014 = ticks - 1; BYTE(0xE000ED23) = 0xFF; BYTE(SYSTICK_CONTROL) = 7; return 0; }
void HAL_SuspendTick(void) { __irq_mask(SYSTICK_CONTROL, 1, 2, 0); }
void HAL_ResumeTick(void) { __irq_unmask(SYSTICK_CONTROL, 1, 2, 2); }

/* The program may define these two itself. */
void HAL_MspInit(void) {}
int HAL_InitTick(u32 priority) { HAL_SYSTICK_Config(1000); BYTE(0xE000ED23) = priority << (8 - __NVIC_PRIO_BITS); return 0; }

int HAL_Init(void)
{
    NVIC_PriorityGroupConfig(0x300);
    HAL_InitTick(TICK_INT_PRIORITY);
    HAL_MspInit();
    return 0;
}

/* The entry 1 is WFI, and 2 is WFE. */
void HAL_PWR_EnterSLEEPMode(u32 regulator, u8 entry) { if (entry == 1) __irq_sleep(); }
void HAL_PWR_EnterSTOPMode(u32 regulator, u8 entry) { if (entry == 1) __irq_sleep(); }
void PWR_EnterSTOPMode(u32 regulator, u8 entry) { if (entry == 1) __irq_sleep(); }
