//! target = "cortex-m4"
//? n
/* The program itself can raise a line whose sources are off. */
#include "part.h"
volatile int n;
void DMA1_Stream0_IRQHandler(void) { n++; }
void RADIO_IRQHandler(void) { if (!FIXED) NVIC_SetPendingIRQ(DMA1_Stream0_IRQn); }
int main(void)
{
    NVIC_EnableIRQ(DMA1_Stream0_IRQn);
    NVIC_EnableIRQ(RADIO_IRQn);
    DMA1_Stream0->CR = DMA_SxCR_EN;
    n--;
    DMA1_Stream0->CR |= DMA_SxCR_TCIE;
}
