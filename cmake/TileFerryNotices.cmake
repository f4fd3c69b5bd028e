# The licence notices of the code that we link statically. They are read from the
# installed packages, so they are those of the versions that were linked.

# tf_install_notices(DESTINATION Debian packages...)
function(tf_install_notices destination)
  foreach(package IN LISTS ARGN)
    set(notice /usr/share/doc/${package}/copyright)
    if(EXISTS ${notice})
      file(REAL_PATH ${notice} notice)
      install(FILES ${notice} DESTINATION ${destination} RENAME ${package}.txt)
    else()
      message(WARNING "There is no ${notice}. Add that library's licence "
                      "notice before you distribute this build.")
    endif()
  endforeach()
endfunction()
