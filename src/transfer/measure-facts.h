/* The quick measurement that finds which of a device's memory is direct, and whether pinning pays. */
#pragma once

#include "device/info.h"

/* Sets the facts in `info->link`, from the cache or else by measuring. Call it before the device is opened. A device
 * that cannot be measured, as when its memory is full, is left without facts; opening it will show any lasting fault.
 */
void facts_learn(DeviceInfo *info);
/* The same, but it measures even if the cache has an answer. */
void facts_learn_afresh(DeviceInfo *info);
