#pragma once

#include "diagnose/profile.h"

/* Gives each device of the profile its cached link rate, where it has one. */
void use_cached_links(Profile *profile);
