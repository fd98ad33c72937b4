#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "util/encoding.hpp"
#include "util/error.hpp"

namespace doctor::os {

enum class Stream { output, errors };

/// Whether it is a terminal that understands the codes for colour and for clearing a line.
bool takes_escape_codes(Stream stream);
bool output_takes_unicode();
/// Throws InputError where standard output is closed or its disk is full.
void write_output(std::string_view text);
void write_errors(std::string_view text);

/// `none` is for the doctor's own files: nothing of an old one is kept.
enum class Durability { none, on_disk };

/// Whether the path is another name for where standard output goes, as /dev/stdout is.
bool is_standard_output(const std::string& path);
/// Whether the path names a stream that the caller has opened, as /dev/fd/3 does.
bool names_a_stream(const std::string& path);
/// Replaces the file whole, or leaves it as it was and throws InputError. Its links, owner and
/// rights stay. A stream is added to, never replaced.
void replace_file(const std::string& path, std::string_view bytes,
                  Durability durability = Durability::on_disk);
/// For the doctor's own files.
void remove_file(const std::string& path);
void empty_file(const std::string& path);
/// With those above it. Throws InputError.
void make_folders(const std::string& path);
/// Throws the InputError that replace_file would, where that can be told before the work is done.
void require_writable(const std::string& path);

/// Reads a file, or standard input for "-". Only the last piece is short. Throws InputError.
NextPiece read_in_pieces(const std::string& path);
/// The same all at once, up to a limit.
std::string read_whole(const std::string& path, std::size_t limit);
/// What those two are built on: one read of the system's, which gives 0 bytes at the end.
using ReadSome = std::function<std::size_t(std::span<char>)>;
ReadSome open_input(const std::string& path);
/// For those who open an input: the watchdog knows of it until the result is dropped.
std::shared_ptr<const void> begin_input(const std::string& path);
/// Whether the file has been opened as an input, under any name.
bool was_input(const std::string& path);
/// "standard input" for "-".
std::string name_of_input(const std::string& path);
InputError cannot_read(const std::string& path, std::string_view why);
InputError cannot_write(const std::string& path, std::string_view why);
bool input_is_terminal();

/// For workers: keeps standard output for the protocol, and sends what libraries print to standard
/// error instead.
std::function<void(std::string_view)> claim_output();
/// For workers: ends the process without running the exit handlers of the libraries it loaded.
[[noreturn]] void end_worker();

}  // namespace doctor::os
