// Prints the functions and types that the Kotlin compiler's parser finds in the files given as arguments.
// Run it with ktfmt's jar, which contains that parser, on the class path.
import com.facebook.ktfmt.format.Parser;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jetbrains.kotlin.com.intellij.psi.util.PsiTreeUtil;
import org.jetbrains.kotlin.psi.*;

class Kotlin {
  static final String TAG_FORMAT = "{\"path\":\"%s\",\"name\":\"%s\",\"line\":%d,\"kind\":\"%s\"}%n";

  public static void main(String[] paths) throws Exception {
    for (String path : paths) {
      String text = Files.readString(Path.of(path)).replace("\r\n", "\n");
      KtFile file = Parser.INSTANCE.parse(text);
      for (var node : PsiTreeUtil.findChildrenOfType(file, KtNamedDeclaration.class)) {
        String name = getName(node);
        if (name == null) continue;
        long line = 1 + text.chars().limit(node.getTextOffset()).filter(c -> c == '\n').count();
        String kind = node instanceof KtFunction ? "function" : "type";
        System.out.printf(TAG_FORMAT, path, name, line, kind);
      }
    }
    System.exit(0);
  }

  static String getName(KtNamedDeclaration node) {
    if (node instanceof KtSecondaryConstructor) return "constructor";
    if (node instanceof KtEnumEntry) return null;
    if (node instanceof KtObjectDeclaration object && object.isCompanion()) return null;
    boolean isCounted =
        node instanceof KtNamedFunction || node instanceof KtClassOrObject || node instanceof KtTypeAlias;
    return isCounted ? node.getName() : null;
  }
}
