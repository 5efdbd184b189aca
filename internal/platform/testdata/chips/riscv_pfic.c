//! target = "riscv32"
//! mcu = "ch32v003"
//? n
/* The PFIC has the registers of an NVIC, and nests by priority. */
enum { SysTicK_IRQn = 12, TIM2_IRQn = 38 };
void NVIC_EnableIRQ(int), NVIC_SetPriority(int, unsigned char);
volatile int n;
__attribute__((interrupt)) void SysTick_Handler(void) { n++; }
__attribute__((interrupt)) void TIM2_IRQHandler(void) { n++; }
int main(void)
{
    NVIC_SetPriority(TIM2_IRQn, FIXED ? 0 : 0x80);
    NVIC_EnableIRQ(SysTicK_IRQn);
    NVIC_EnableIRQ(TIM2_IRQn);
    for (;;) {}
}
