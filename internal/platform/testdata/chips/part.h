/* A made-up part, described as a CMSIS device header does. */
typedef enum { EXTI3_1_IRQn = 2, TIM4_IRQn = 7, UART2_3_IRQn = 11, RADIO_IRQn = 12, SERCOM_IRQn = 13, DMA1_Stream0_IRQn = 14 } IRQn_Type;
#define __NVIC_PRIO_BITS 3
typedef struct { volatile unsigned IMR, PR; } EXTI_TypeDef;
typedef struct { volatile unsigned CR1, DIER, SR; } TIM_TypeDef;
typedef struct { volatile unsigned CR1, SR, DR; } UART_TypeDef;
typedef struct { volatile unsigned START, STATE; } RADIO_Type;
typedef struct { volatile unsigned char INTENCLR, INTENSET, INTFLAG; } Sercom;
typedef struct { volatile unsigned CR; } DMA_Stream_TypeDef;
#define APB 0x40000000UL
#define EXTI ((EXTI_TypeDef *)(APB + 0x400))
#define TIM4 ((TIM_TypeDef *)(APB + 0x800))
#define UART2 ((UART_TypeDef *)(APB + 0xC00))
#define UART3 ((UART_TypeDef *)(APB + 0x1000))
#define RADIO ((RADIO_Type *)(APB + 0x1400))
#define SERCOM ((Sercom *)(APB + 0x1800))
#define DMA1_Stream0 ((DMA_Stream_TypeDef *)(APB + 0x1C00))
#define TIM_DIER_UIE ((unsigned)1)
#define TIM_DIER_CC1IE ((unsigned)2)
#define TIM_DIER_UDE ((unsigned)4)
#define UART_CR1_UE_Pos 0
#define UART_CR1_UE_Msk (1u << UART_CR1_UE_Pos)
#define UART_CR1_RXIE_Msk (1u << 1)
#define DMA_SxCR_EN 1u
#define DMA_SxCR_TCIE 2u
void NVIC_EnableIRQ(IRQn_Type), NVIC_SetPendingIRQ(IRQn_Type), NVIC_ClearPendingIRQ(IRQn_Type), NVIC_SetPriority(IRQn_Type, unsigned);
void __disable_irq(void), __enable_irq(void);
