#include "files.h"
#include "gallery/text/cell.h"

#include <string.h>

#define A "0123456789abcdef"
#define B "fedcba9876543210"
#define ROWS "\x01\x23\x45\x67\x89\xab\xcd\xef\xfe\xdc\xba\x98\x76\x54\x32\x10"
#define MD5_A "9e107d9d372bb6826bd81d3542a419d6"
#define MD5_B "e4d909c290d0fb1ca068ffaddf22cbd0"
#define WITH_MD5 "file,md5,phash\ncat," MD5_A "," A "\ndog," MD5_B "," B "\n"

static void test_as_people_save_them(void) {
  static const TextCase cases[] = {
      {A "\n" B},
      {"\n" A "  \n \t\n\n  " B "\n\n"},
      {"0x" A "\n0XFEDCBA9876543210\n"},
      {"hash\n" A "\n" B "\n"},
      {A ",\n,\n" B ",\n"},
      {"# made today\n" A "\n#" A "\n" B "\n"},
      {A "\n\xef\xbb\xbf" B "\n"},
      {"hash=" A ",cat\nhash=" B ",dog\n", "cat|dog"},
      {"hash=" A ",norm=1,filename=a\nhash=" B ",norm=2,filename=b\n", "filename=a|filename=b"},
      {"0,100," A ",0.000\n1,100," B ",0.033\n"},
      {"7," A "\n007," B "\n", "7|007"},
      {"cat\t" A "\ndog\t" B "\n", "cat|dog"},
      {"cat|" A "\ndog|" B "\n", "cat|dog"},
      {"cat, " A "\ndog, " B "\n", "cat|dog"},
      {"a,b;" A "\nc,d;" B "\n", "a,b|c,d"},
      {A ",a; 1\n" B ",b; 2\n", "a; 1|b; 2"},
      {A "  my cat.jpg\n" B "  dog, 2.jpg\n", "my cat.jpg|dog, 2.jpg"},
      {"my cat.jpg " A "\ndog.jpg " B "\n", "my cat.jpg|dog.jpg"},
      {"\"id\",\"hash\"\n\"a,\"\"b\"\"\",\"" A "\"\n\"c\nd\",\"" B "\"\n", "a,\"b\"|c\nd"},
      {A "\t5\" disk\n" B "\t\"Heroes\" again\n", "5\" disk|\"Heroes\" again"},
      {A "\t\"12 inch\n" B "\t7 inch\"\n", "\"12 inch|7 inch\""},
      {"\"12 inch," A "\n7 inch\"," B "\n", "\"12 inch|7 inch\""},
      {A ",\"cat\n" B ",dog\n", "\"cat|dog"},
      {A ",cat\n" B "\n", "cat|"},
      {"#1," A "\n#2," B "\n", "#1|#2"},
      {"Zoë 表," A "\n=1+1," B "\n", "Zoë 表|=1+1"},
      {"Zo\xeb," A "\ndog," B "\n", "Zo\xeb|dog", "line 1: the id is not UTF-8"},
      {"SIZE ;HASH ;FILE ;\n1,5;" A ";cat;\n;;;\n2;" B ";dog;\n;;;\n", "cat|dog"},
      {"notes,hash,Image ID\nx," A ",1\ny," B ",2\n", "1|2"},
      {",hash,quality\n0," A ",90\n1," B ",80\n", "0|1"},
      {"id,hash\n" MD5_A "," A "\n" MD5_B "," B "\n", MD5_A "|" MD5_B, .options = {.id_column = "ID"}},
      {"sep=;\nid;hash\ncat;" A "\ndog;" B "\n", "cat|dog"},
      {"My hashes\n\nid,hash\ncat," A "\ndog," B "\n", "cat|dog", "up to line 1"},
      {"Exported,2024-01-05\nBy,me\n\nid,hash,size\ncat," A ",1\ndog," B ",2\n", "cat|dog", "up to line 2"},
      {"id,hash\ncat," A "\ndog," B "\n", .options = {.id_column = "none"}},
      {"id,phash,hash_size\n1,\\x" A ",8\n2,\\x" B ",8\n", "1|2"},
      {"cat " A "\n#1 fan " B "\n", "cat|#1 fan"},
      {"0,1\ncat," A "\ndog," B "\n", "cat|dog"},
      {",0\n0," A "\n1," B "\n", "0|1"},
      {"id,hash\n" MD5_A "," A "\n" MD5_B "," B "\n", MD5_A "|" MD5_B},
      {A ",0.5\n" B ",0.25\n"},
      {A ",True\n" B ",False\n"},
      {"cat:" A "\ndog:" B "\n", "cat|dog", .options = {.separator = ":"}},
      {A "\n" B "\nbroken\n", .options = {.has_limit = TRUE, .limit = 2}},
  };
  check_text_cases("list.csv", cases, G_N_ELEMENTS(cases), "64 bits", BYTES(ROWS));
}

static void test_columns(void) {
  static const TextCase cases[] = {
      {WITH_MD5, .refusal = "column 2 (md5), column 3 (phash); choose one with --column"},
      {WITH_MD5, "cat|dog", .options = {.column = "PHASH"}},
      {WITH_MD5, MD5_A "|" MD5_B, .options = {.column = "3", .id_column = "md5"}},
      {WITH_MD5, .refusal = "names none of its columns: column 1 (file), ", .options = {.column = "dhash"}},
      {WITH_MD5, .refusal = "names none", .options = {.column = "4"}},
      {A "\n" B "\n", .options = {.column = "phash", .id_column = "file"}},
      {A ",cat\n" B ",dog\n", "cat|dog", .options = {.column = "phash"}},
      {"cat,red," A "\ndog,blue," B "\n", .refusal = "column 1, column 2; choose one with --id-column"},
      {"cat,pet," A "\ndog,pet," B "\n", "cat|dog"},
      {A ",0.5,0.25\n" B ",0.5,1.5\n", .refusal = "--format hashes or --format table"},
      {A ",0.5,0.25\n" B ",0.5,1.5\n", .options = {.content = CONTENT_BITS}},
  };
  check_text_cases("list.csv", cases, G_N_ELEMENTS(cases), "64 bits", BYTES(ROWS));
}

static void test_damage_is_named(void) {
  static const TextCase cases[] = {
      {A "\n" B "00\n", .refusal = "line 2: the hash has 18 hex digits"},
      {"0123456789abcdeg\n" B "\n", .refusal = "line 1: '0123456789abcdeg'"},
      {"n/a\n" A "\n" B "\n", .refusal = "line 1: 'n/a'"},
      {A "\n#VALUE!\n" B "\n", .refusal = "line 2: '#VALUE!'"},
      {"id,hash\ncat,\ndog," A "\nant," B "\n", .refusal = "line 2"},
      {"id,hash\ncat," A "\ndog,1.23457E+15\nant," B "\n", .refusal = "spreadsheet"},
      {A ",cat\n" B ",dog, big\n" B ",ant\n", .refusal = "line 2: has 3 cells"},
      {A ",cat\n" B ",\"dog\n", .refusal = "line 2: a quote"},
      {"#1," A "\n#2,broken\n#3," B "\n", .refusal = "line 2"},
      {"id,hash\ncat," A "\nTotal,\n", .refusal = "line 3: has no hash"},
      {"```\n" A "\n```\n", .refusal = "line 3"},
      {"id,hash\ntext,hex\ncat," A "\n", .refusal = "line 2: is not a record"},
      {"20240105\n20240311\n", .refusal = "--format hashes if they are hex"},
      {"file,phash\na,\nb,\nc," A "\n", .refusal = "line 2: has no hash"},
      {"a.jpg,cannot open\nb.jpg," A "\n", .refusal = "line 1"},
      {"cat,0\ndog," A "\nant," B "\n", .refusal = "line 1"},
      {"file,md5,phash\ncat," MD5_A ",-4335587653211234567\n", .refusal = "choose one with --column"},
      {"just some words\nand more\n", .refusal = "neither"},
      {"81985529216486895\n18364758544493064720\n", .refusal = "--format hash64"},
      {"id,hash\n1,81985529216486895\n2,-81985529216486896\n", .refusal = "--format hash64"},
  };
  check_text_cases("list.txt", cases, G_N_ELEMENTS(cases), NULL, NULL, 0);
  harness_write("wide.txt", BYTES("\xff\xfe"
                                  "a\0b\0\n\0"));
  assert_refused("wide.txt", NULL, "UTF-16");
}

static void test_decimal(void) {
  const ReadOptions *decimal = AS_FORMAT("hash64");
  const TextCase cases[] = {
      {"81985529216486895\n18364758544493064720\n", .options = *decimal},
      {"id;hash\n1;81985529216486895\n2;-81985529216486896\n", "1|2", .options = *decimal},
      {"1\n18446744073709551616\n", .refusal = "line 2", .options = *decimal},
      {"81985529216486895\n1.83648E+19\n", .refusal = "spreadsheet", .options = *decimal},
  };
  check_text_cases("list.txt", cases, G_N_ELEMENTS(cases), "64 bits", BYTES(ROWS));

  const guint64 words[] = {81985529216486895U, 18364758544493064720U};
  harness_write("list.txt", cases[0].text, -1);
  write_npy("words.npy", "<u8", FALSE, "2,", words, sizeof words);
  g_autoptr(RiffleGallery) gallery = open_file("words.npy", AS_BITS), list = open_paired("list.txt", decimal, gallery);
  assert_rows(list, "64 bits", words, sizeof words);
}

static void test_narrow(void) {
  static const TextCase bytes[] = {{"ab\n12\n", .options = {.header = HEADER_NO}},
                                   {"ab\n12\n", .refusal = "--header no"},
                                   {"hash\n0xab\n0x12\n"},
                                   {"id,hash\n1,AB\n2,12\n", "1|2"}};
  check_text_cases("list.txt", bytes, G_N_ELEMENTS(bytes), "8 bits", BYTES("\xab\x12"));
  static const TextCase three[] = {
      {"123456\n00abcd\n"}, {"123456 1\n00abcd 2\n", "1|2"}, {"123456\tcat\n00ABCD\tdog\n", "cat|dog"}};
  check_text_cases("list.txt", three, G_N_ELEMENTS(three), "24 bits", BYTES("\x12\x34\x56\x00\xab\xcd"));
  static const TextCase odd[] = {{"123\n1ab\n"}};
  check_text_cases("list.hex", odd, G_N_ELEMENTS(odd), "12 bits", BYTES("\x01\x23\x01\xab"));
  static const TextCase nine[] = {
      {"7a3c51f0d\n012345678\n"},
      {"0\n7a3c51f0d\n012345678\n"},
      {"file,dhash\nx.png,7a3c51f0d\ny.png,012345678\n", "x.png|y.png"},
      {"file,dhash,width,height\nx.png,7a3c51f0d,64,48\ny.png,012345678,32,24\n", "x.png|y.png"},
      {"7a3c51f0d  my x.png\n012345678  y.png\n", "my x.png|y.png"},
      {"x.png,7a3c51f0d,64,48\ny.png,012345678,32,24\n", .refusal = "--format hashes or --format table"},
      {"7a3c51f0g\n012345678\n7a3c51f0d\n", .refusal = "line 1: '7a3c51f0g'"},
      {"a3c51f0d\n012345678\n7a3c51f0d\n", .refusal = "all need one width"},
      {"file,md5,x\nx.png," MD5_A ",7a3c51f0d\ny.png," MD5_B ",012345678\n", .refusal = "choose one with --column"},
  };
  check_text_cases("list.csv", nine, G_N_ELEMENTS(nine), "36 bits", BYTES("\x07\xa3\xc5\x1f\x0d\0\x12\x34\x56\x78"));
}

static void test_every_byte_is_hex_or_not(void) {
  for (gsize length = 1; length <= 34; length++) {
    for (guint i = 0; i < 256 * length; i++) {
      char digits[34];
      guint8 bytes[17], expected[17] = {0};
      gsize at = i / 256, place = at + length % 2;
      memset(digits, '0', length);
      digits[at] = (char)i;
      int value = g_ascii_xdigit_value(digits[at]);
      g_assert_cmpint(hex_decode(digits, length, bytes), ==, value >= 0);
      expected[place / 2] = (guint8)(MAX(value, 0) << (place % 2 ? 0 : 4));
      if (value >= 0)
        g_assert_cmpmem(bytes, (length + 1) / 2, expected, (length + 1) / 2);
    }
  }
}

static void test_empty(void) {
  static const TextCase cases[] = {
      {"", NULL, "no records"},
      {"\n \n", NULL, "no records"},
      {"file,phash\n", NULL, "no records"},
  };
  check_text_cases("list.csv", cases, G_N_ELEMENTS(cases), "8 bits", NULL, 0);
}

int main(int argc, char **argv) {
  harness_init(&argc, &argv);
  g_test_add_func("/hashes/as-people-save-them", test_as_people_save_them);
  g_test_add_func("/hashes/columns", test_columns);
  g_test_add_func("/hashes/damage-is-named", test_damage_is_named);
  g_test_add_func("/hashes/decimal", test_decimal);
  g_test_add_func("/hashes/narrow", test_narrow);
  g_test_add_func("/hashes/every-byte-is-hex-or-not", test_every_byte_is_hex_or_not);
  g_test_add_func("/hashes/empty", test_empty);
  return harness_run();
}
