#ifndef __IRQCHECK_INTTYPES_H
#define __IRQCHECK_INTTYPES_H

#include <stdint.h>

#if __SIZEOF_INT__ == 2
#define __PRI32 "l"
#else
#define __PRI32 ""
#endif

#define PRId8 "d"
#define PRIi8 "i"
#define PRIo8 "o"
#define PRIu8 "u"
#define PRIx8 "x"
#define PRIX8 "X"
#define PRId16 "d"
#define PRIi16 "i"
#define PRIo16 "o"
#define PRIu16 "u"
#define PRIx16 "x"
#define PRIX16 "X"
#define PRId32 __PRI32 "d"
#define PRIi32 __PRI32 "i"
#define PRIo32 __PRI32 "o"
#define PRIu32 __PRI32 "u"
#define PRIx32 __PRI32 "x"
#define PRIX32 __PRI32 "X"
#define PRId64 "ll" "d"
#define PRIi64 "ll" "i"
#define PRIo64 "ll" "o"
#define PRIu64 "ll" "u"
#define PRIx64 "ll" "x"
#define PRIX64 "ll" "X"
#define PRIdMAX "ll" "d"
#define PRIiMAX "ll" "i"
#define PRIoMAX "ll" "o"
#define PRIuMAX "ll" "u"
#define PRIxMAX "ll" "x"
#define PRIXMAX "ll" "X"
#define PRIdPTR "d"
#define PRIiPTR "i"
#define PRIoPTR "o"
#define PRIuPTR "u"
#define PRIxPTR "x"
#define PRIXPTR "X"
#define SCNd8 "hh" "d"
#define SCNu8 "hh" "u"
#define SCNx8 "hh" "x"
#define SCNd16 "h" "d"
#define SCNu16 "h" "u"
#define SCNx16 "h" "x"
#define SCNd32 __PRI32 "d"
#define SCNu32 __PRI32 "u"
#define SCNx32 __PRI32 "x"
#define SCNd64 "ll" "d"
#define SCNu64 "ll" "u"
#define SCNx64 "ll" "x"

intmax_t strtoimax(const char *, char **, int);
uintmax_t strtoumax(const char *, char **, int);

#endif
