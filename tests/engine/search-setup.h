/* Searches through the matcher, on the default device, with options written as "k=3 transfer=staged". */
#pragma once

#include "api/options.h"
#include "engine/matcher.h"
#include "engine/reference.h"
#include "harness.h"

#define BITS(count) shape_of(ELEMENT_BITS, count)

typedef struct {
  const char *metric;
  ElementType gallery, probes;
  guint32 dimension;
} Pairing;

RiffleOptions *search_setup_options(const char *words);
/* The rows of an option's table that the device supports, `auto` first. */
GStrv search_setup_dup_supported(const char *option_name);
/* An array of Hit from a gallery that is already placed. */
GArray *search_setup_search(RiffleMatcher *matcher, const ReferenceTable *probes, GCancellable *cancellable,
                            GError **error);
/* Places and searches. */
GArray *search_setup_match(RiffleMatcher *matcher, const ReferenceTable *gallery, const ReferenceTable *probes,
                           const char *words, GError **error);
/* The same, and holds the result to the plain scan. */
void search_setup_check(RiffleMatcher *matcher, const ReferenceTable *gallery, const ReferenceTable *probes,
                        const char *format, ...) G_GNUC_PRINTF(4, 5);
/* The same with each kernel that can run the search, and all must agree to the last bit. */
void search_setup_check_kernels(RiffleMatcher *matcher, const ReferenceTable *gallery, const ReferenceTable *probes,
                                const char *format, ...) G_GNUC_PRINTF(4, 5);

/* How many calls of this name and label have at least these flags. */
guint search_setup_count_calls(Trace *trace, const char *name, const char *label, guint64 flags);

/* Each runs every supported mode of its kind on whatever device is there. */
void check_transfer_modes(void);
void check_readback_modes(void);
void check_update_modes(void);
