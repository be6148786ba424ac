// printf and assert. The device only copies the text and the arguments into the log; the host formats them.
#include "services.h"

// Each record is walked twice: with no address to measure it, then to write it.
typedef struct {
  u64 address;
  u64 size;
} Record;

INLINE void put_number(Record* record, u64 number) {
  if (record->address) GLOBAL(u64, record->address + record->size) = number;
  record->size += 8;
}

// The log is already zero, so the end of the text and its padding need no stores.
INLINE void put_text(Record* record, u64 text, u32 most) {
  u32 length = 0;
  for (u8 byte; length < most && (byte = GENERIC(u8, text + length)); length++)
    if (record->address) GLOBAL(u8, record->address + record->size + length) = byte;
  record->size += (length + 8ull) & ~7ull;
}

// Claims room for a measured record. If there is none, the host sees that more was asked than the log holds.
INLINE bool reserve(u64 services, Record* record) {
  ring_bell(services);
  u64 start = __atomic_fetch_add(&GLOBAL(u64, services + BLOCK_LOG_USED), record->size, __ATOMIC_RELAXED);
  if (start + record->size > GLOBAL(u64, services + BLOCK_LOG_CAPACITY)) return false;
  record->address = GLOBAL(u64, services + BLOCK_LOG_ADDRESS) + start;
  GLOBAL(u32, record->address) = record->size;
  record->size = LOG_HEADER_BYTES;
  return true;
}

// The host may read the log while kernels run.
INLINE void publish(const Record* record, u32 kind) {
  __atomic_store_n(&GLOBAL(u32, record->address + 4), kind, __ATOMIC_RELEASE);
}

// The caller has packed the arguments in order, each aligned to its size.
INLINE u64 take(u64* arguments, bool wide) {
  u64 size = wide ? 8 : 4, at = (*arguments + size - 1) & -size;
  *arguments = at + size;
  return wide ? GENERIC(u64, at) : GENERIC(u32, at);
}

INLINE bool is_digit(u8 c) { return c >= '0' && c <= '9'; }
INLINE bool is_flag(u8 c) { return c == '-' || c == '+' || c == ' ' || c == '#' || c == '0'; }
INLINE bool is_wide_length(u8 c) { return c == 'l' || c == 'z' || c == 'j' || c == 't' || c == 'L'; }
INLINE bool is_integer(u8 c) { return c == 'd' || c == 'i' || c == 'o' || c == 'u' || c == 'x' || c == 'X'; }
INLINE bool is_float(u8 c) { return (c | 32) == 'a' || ((c | 32) >= 'e' && (c | 32) <= 'g'); }

// Reads a width or a precision, which `*` takes from the arguments.
INLINE u32 amount(Record* record, u64* format, u64* arguments, u32* count) {
  u32 value = 0;
  if (GENERIC(u8, *format) == '*') {
    put_number(record, value = take(arguments, false));
    ++*format, ++*count;
  } else {
    for (u8 c; is_digit(c = GENERIC(u8, *format)); ++*format) value = value * 10 + (c - '0');
  }
  return value;
}

// In SASS, an address with this high word lies in shared or in local memory. `flat` is where the target has its start.
typedef struct {
  u32 high;
  u64 flat;
} Window;

INLINE u64 flatten(u64 address, Window window) {
  return address >> 32 == window.high ? window.flat + (u32)address : address;
}

INLINE u32 put_arguments(Record* record, u64 format, u64 arguments, Window shared, Window local) {
  const u64 null_text = 0x296c6c756e28;  // "(null)"
  u32 count = 0;
  for (u8 c; (c = GENERIC(u8, format++));) {
    if (c != '%') continue;
    while (is_flag(GENERIC(u8, format))) format++;
    amount(record, &format, &arguments, &count);
    u32 precision = ~0u;
    if (GENERIC(u8, format) == '.') format++, precision = amount(record, &format, &arguments, &count);
    bool wide = false;
    for (; c = GENERIC(u8, format), c == 'h' || is_wide_length(c); format++) wide |= c != 'h';
    if (!c) break;
    format++;
    if (!is_integer(c) && !is_float(c) && c != 'c' && c != 'p' && c != 's') continue;
    u64 value = take(&arguments, is_integer(c) ? wide : c != 'c');
    if (c != 's') put_number(record, value);
    else if (value) put_text(record, flatten(value, value >> 32 == shared.high ? shared : local), precision);
    else put_number(record, precision < 6 ? 0 : null_text);
    count++;
  }
  return count;
}

// Gives the number of arguments, as CUDA's printf does.
OUTLINED u32 redden_printf(u64 services, u64 format, u64 arguments, u32 shared_high, u64 shared_flat,
                           u32 local_high, u64 local_flat) {
  if (!format) return -1;
  Record record = {0, LOG_HEADER_BYTES};
  u32 count;
#pragma nounroll
  do {
    put_text(&record, format, ~0u);
    count = put_arguments(&record, format, arguments, (Window){shared_high, shared_flat},
                          (Window){local_high, local_flat});
    if (record.address) return publish(&record, LOG_PRINTF), count;
  } while (reserve(services, &record));
  return count;
}

// The caller then ends the thread.
OUTLINED void redden_assert(u64 services, u64 condition, u64 file, u32 line, u64 function, u32 block_x,
                            u32 block_y, u32 block_z, u32 thread_x, u32 thread_y, u32 thread_z) {
  raise(services, FAULT_ASSERTION);
  Record record = {0, LOG_HEADER_BYTES};
#pragma nounroll
  do {
    put_number(&record, line);
    put_number(&record, block_x), put_number(&record, block_y), put_number(&record, block_z);
    put_number(&record, thread_x), put_number(&record, thread_y), put_number(&record, thread_z);
    put_text(&record, condition, condition ? ~0u : 0);
    put_text(&record, file, file ? ~0u : 0);
    put_text(&record, function, function ? ~0u : 0);
    if (record.address) return publish(&record, LOG_ASSERT);
  } while (reserve(services, &record));
}

// For a fault that the kernel's own code detects.
void redden_raise(u64 services, u64 fault) { raise(services, fault); }
