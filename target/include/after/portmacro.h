/* Read after the header of a FreeRTOS port, whose macros are assembly, or use variables of its sources. */
#if defined portENTER_CRITICAL && defined portSTACK_GROWTH
#undef portENTER_CRITICAL
#undef portEXIT_CRITICAL
#undef portYIELD
#undef portYIELD_FROM_ISR
#undef portEND_SWITCHING_ISR
#define portENTER_CRITICAL(...) vPortEnterCritical()
#define portEXIT_CRITICAL(...) vPortExitCritical()
#define portYIELD() vPortYield()
#define portYIELD_FROM_ISR(...) portYIELD_FROM_ISR(1 __VA_OPT__(&& (__VA_ARGS__)))
#define portEND_SWITCHING_ISR(wanted) portYIELD_FROM_ISR(wanted)
#endif
