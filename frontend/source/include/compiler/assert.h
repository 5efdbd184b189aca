/* No guard: each inclusion looks at NDEBUG anew. */
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
void __irq_assert(int, const char *);
#define assert(...) __irq_assert(!!(__VA_ARGS__), #__VA_ARGS__)
#endif

#define static_assert _Static_assert
