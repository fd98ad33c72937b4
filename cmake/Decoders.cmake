# Compiles zlib, libarchive, its decoders and libyaml from Debian's source packages. It
# takes only the files that reading needs, and decoders_config.h stands in for their configure.
enable_language(C)
set(from ${DOCTOR_DECODER_SOURCES})

# doctor_decoder(NAME FOLDER FILE...), each file without its .c
function(doctor_decoder name folder)
  list(TRANSFORM ARGN REPLACE ".+" "${from}/${folder}/\\0.c" OUTPUT_VARIABLE sources)
  add_library(${name} STATIC ${sources})
  target_compile_options(${name} PRIVATE -O1 -ffunction-sections -fdata-sections)
  target_compile_definitions(${name} PRIVATE WIN32_LEAN_AND_MEAN)
  set_target_properties(${name} PROPERTIES C_STANDARD 11 UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(doctor_settings INTERFACE ${name})
endfunction()

doctor_decoder(unzip zlib adler32 crc32 inffast inflate inftrees zutil)
target_include_directories(unzip SYSTEM PUBLIC ${from}/zlib)
# Wheels are large.
target_compile_options(unzip PRIVATE -O2)

doctor_decoder(bz2 bzip2 blocksort bzlib compress crctable decompress huffman randtable)
target_include_directories(bz2 SYSTEM PUBLIC ${from}/bzip2)

doctor_decoder(zstd libzstd/lib
  common/entropy_common common/error_private common/fse_decompress common/xxhash common/zstd_common
  decompress/huf_decompress decompress/zstd_ddict decompress/zstd_decompress
  decompress/zstd_decompress_block)
target_include_directories(zstd SYSTEM PUBLIC ${from}/libzstd/lib)
# One form of each loop, not one for each kind of CPU and of data.
target_compile_definitions(zstd PRIVATE DYNAMIC_BMI2=0 HUF_FORCE_DECOMPRESS_X1 ZSTD_DISABLE_ASM
  ZSTD_FORCE_DECOMPRESS_SEQUENCES_SHORT ZSTD_NO_INTRINSICS ZSTD_TRACE=0)

doctor_decoder(lzma xz-utils/src/liblzma
  check/check check/crc32_fast check/crc32_table check/crc64_fast check/crc64_table check/sha256
  common/alone_decoder common/block_decoder common/block_header_decoder common/block_util
  common/common common/filter_common common/filter_decoder common/filter_flags_decoder
  common/index_hash common/stream_decoder common/stream_flags_common common/stream_flags_decoder
  common/vli_decoder common/vli_size lz/lz_decoder lzma/lzma2_decoder lzma/lzma_decoder
  simple/simple_coder simple/simple_decoder simple/x86)
target_include_directories(lzma SYSTEM PUBLIC ${from}/xz-utils/src/liblzma/api)
foreach(folder ../common check common delta lz lzma rangecoder simple)
  target_include_directories(lzma PRIVATE ${from}/xz-utils/src/liblzma/${folder})
endforeach()
target_compile_definitions(lzma PUBLIC LZMA_API_STATIC)
target_compile_options(lzma PRIVATE -include ${CMAKE_CURRENT_LIST_DIR}/decoders_config.h)

doctor_decoder(yaml libyaml/src api loader parser reader scanner)
target_include_directories(yaml SYSTEM PUBLIC ${from}/libyaml/include)
target_compile_definitions(yaml PUBLIC YAML_DECLARE_STATIC
  PRIVATE YAML_VERSION_MAJOR=0 YAML_VERSION_MINOR=2 YAML_VERSION_PATCH=0 YAML_VERSION_STRING="")

set(files acl check_magic cryptor entry entry_sparse entry_xattr hmac ppmd8 read
          read_add_passphrase string string_sprintf util virtual)
foreach(reader filter_bzip2 filter_gzip filter_rpm filter_xz filter_zstd
               format_ar format_cpio format_empty format_raw format_tar format_zip)
  list(APPEND files read_support_${reader})
endforeach()
if(WIN32)
  list(APPEND files windows)
endif()
list(APPEND files rb)
list(TRANSFORM files PREPEND archive_)
doctor_decoder(archive libarchive/libarchive ${files})
target_include_directories(archive SYSTEM PUBLIC ${from}/libarchive/libarchive)
target_compile_definitions(archive PUBLIC LIBARCHIVE_STATIC
  PRIVATE PLATFORM_CONFIG_H="${CMAKE_CURRENT_LIST_DIR}/decoders_config.h")
target_link_libraries(archive PRIVATE unzip bz2 zstd lzma)

# These read only headers and short files.
foreach(library archive yaml)
  target_compile_options(${library} PRIVATE -Os)
endforeach()

# Each as one file, as windows.h costs more than most of their files do. liblzma's names clash.
set_target_properties(bz2 zstd archive PROPERTIES UNITY_BUILD ON UNITY_BUILD_UNIQUE_ID THIS_FILE)
# Its short macros would clash with the others' names.
set_source_files_properties(${from}/libarchive/libarchive/archive_rb.c
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Each filter has a struct of this name.
target_compile_definitions(archive PRIVATE private_data=THIS_FILE)
