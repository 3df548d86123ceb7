/* HDF5's types, as NumPy's. Values are read as they are stored, so a type with another layout of bits is not taken. */
#include "gallery/container/hdf5/dataset.h"

static const struct {
  Stored stored;
  size_t exponent_bits;
} floats[] = {{{'f', 2}, 5}, {{STORED_BFLOAT, 2}, 8}, {{'f', 4}, 8}, {{'f', 8}, 11}};

/* Returns the kind of a Stored, or 0. */
static char find_float_kind(hid_t type, size_t size) {
  size_t sign_at = 0, exponent_at = 0, exponent_bits = 0, fraction_at = 0, fraction_bits = 0;
  if (hdf5.H5Tget_fields(type, &sign_at, &exponent_at, &exponent_bits, &fraction_at, &fraction_bits) < 0)
    return 0;
  gboolean is_ieee = fraction_at == 0 && exponent_at == fraction_bits && sign_at == exponent_at + exponent_bits &&
                     sign_at + 1 == 8 * size;
  for (gsize i = 0; is_ieee && i < G_N_ELEMENTS(floats); i++)
    if (floats[i].stored.bytes == size && floats[i].exponent_bits == exponent_bits &&
        hdf5.H5Tget_ebias(type) == ((size_t)1 << (exponent_bits - 1)) - 1)
      return floats[i].stored.kind;
  return 0;
}

/* h5py stores NumPy's bool as an enum of one byte. */
static gboolean is_bool(hid_t type, size_t size) {
  guint8 value = 1;
  int clear = hdf5.H5Tget_member_index(type, "FALSE");
  return size == 1 && hdf5.H5Tget_nmembers(type) == 2 && clear >= 0 &&
         hdf5.H5Tget_member_value(type, (unsigned)clear, &value) >= 0 && value == 0;
}

static char find_number_kind(hid_t type, H5T_class_t class, size_t size) {
  H5T_order_t order = hdf5.H5Tget_order(type);
  gboolean is_plain = (size == 1 || size == 2 || size == 4 || size == 8) && hdf5.H5Tget_precision(type) == 8 * size &&
                      (order == H5T_ORDER_LE || order == H5T_ORDER_BE);
  if (!is_plain)
    return 0;
  switch (class) {
  case H5T_INTEGER:
    return hdf5.H5Tget_sign(type) == H5T_SGN_NONE ? 'u' : 'i';
  case H5T_FLOAT:
    return find_float_kind(type, size);
  case H5T_BITFIELD:
    return 'u';
  case H5T_ENUM:
    return is_bool(type, size) ? 'b' : 0;
  default:
    return 0;
  }
}

static const char *name_class(H5T_class_t class) {
  if (class == H5T_COMPOUND)
    return "structured values";
  return class == H5T_VLEN ? "lists of varying length" : "values of a type that cannot be matched";
}

void hdf5_describe_type(hid_t type, ArrayHeader *header) {
  H5T_class_t class = hdf5.H5Tget_class(type);
  size_t size = hdf5.H5Tget_size(type);
  char kind = find_number_kind(type, class, size);
  header->other = name_class(class);
  if (kind) {
    array_set_numbers(header, (Stored){kind, (guint8)size, size > 1 && hdf5.H5Tget_order(type) == H5T_ORDER_BE});
  } else if (class == H5T_STRING) {
    header->holds = HOLDS_BYTE_STRINGS;
    header->value_bytes = hdf5.H5Tis_variable_str(type) > 0 ? 0 : size;
  }
}
