/* A trace, cut down to what diagnosis needs: about 100 bytes a call. Use from one thread at a time. */
#pragma once

#include "trace/import/import.h"

typedef struct Profile Profile;

/* Of the records that `trace` holds now. */
Profile *profile_new(Trace *trace);
/* Reads a stored trace without holding its records. `progress` may be NULL. */
Profile *profile_read(const char *path, Progress *progress, GCancellable *cancellable, GError **error);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

guint profile_get_device_count(const Profile *profile);
/* NULL where the trace does not name it. */
const char *profile_get_device_name(const Profile *profile, guint device);
/* Its measured rates from and to pinned memory, in bytes a second. */
void profile_set_link(Profile *profile, guint device, double upload, double download);
