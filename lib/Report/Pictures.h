//===- Pictures.h - A transfer's tile, sectors and banks, drawn -----------===//

#ifndef TF_LIB_REPORT_PICTURES_H
#define TF_LIB_REPORT_PICTURES_H

#include "tf/Model/Result.h"

namespace tf::report {

void printTextPictures(llvm::raw_ostream &os, const TransferResult &transfer,
                       const Target &target);

/// A <figure> for each, styled by the page's sheet.
void printSvgPictures(llvm::raw_ostream &os, const TransferResult &transfer,
                      const Target &target);

} // namespace tf::report

#endif // TF_LIB_REPORT_PICTURES_H
