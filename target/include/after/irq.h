/* Read after Zephyr's irq.h, whose macros leave a handler's line to a script of the build. */
#if defined ZEPHYR_INCLUDE_IRQ_H_ && defined IRQ_CONNECT
#undef IRQ_CONNECT
#undef IRQ_DIRECT_CONNECT
#define IRQ_CONNECT(line, priority, handler, argument, flags) { IRQ_CONNECT(line, priority, (void *)(handler), (void *)(argument), flags); }
#define IRQ_DIRECT_CONNECT(line, priority, handler, flags) { IRQ_DIRECT_CONNECT(line, priority, (void *)(handler), flags); }
#endif
