#include <stdint.h>
#include "probe.h"

#define __NVIC_PRIO_BITS 4
#define REGISTER(address) (*(volatile uint32_t *)(address))

typedef enum { PendSV_IRQn = -2, SysTick_IRQn = -1, TIM_IRQn = 3, USB_IRQn = 67 } IRQn_Type;
void NVIC_EnableIRQ(IRQn_Type), NVIC_DisableIRQ(IRQn_Type), NVIC_SetPriority(IRQn_Type, uint32_t);
