<?php
// Runs {"code": ..., "data": ...} from standard input inside WordPress, and prints the result as JSON.
['code' => $lab_code, 'data' => $lab_data] = json_decode(stream_get_contents(STDIN), true);
if (getenv('LAB_INSTALL')) define('WP_INSTALLING', true);
define('WP_IMPORTING', true);
require 'wp-load.php';
kses_remove_filters();

function lab_checked($result) {
    if ($result === false || is_wp_error($result)) throw new Exception('WordPress refused: ' . json_encode($result));
    return $result;
}

function lab_install(): void {
    require ABSPATH . 'wp-admin/includes/upgrade.php';
    wp_install('Lab Blog', 'admin', 'admin@example.invalid', true, '', wp_generate_password());
    $options = ['page_comments' => 1, 'comments_per_page' => 5, 'thread_comments_depth' => 10, 'gmt_offset' => -7];
    foreach ($options as $name => $value) update_option($name, $value);
    foreach (get_posts(['post_type' => 'any', 'post_status' => ['publish', 'draft']]) as $sample) {
        wp_delete_post($sample->ID, true);
    }
}

function lab_author(string $name): int {
    static $known = [];
    $login = substr(sanitize_user(sanitize_title($name), true), 0, 40) ?: 'author' . crc32($name);
    return $known[$name] ??= username_exists($login) ?: lab_checked(wp_insert_user(wp_slash([
        'user_login' => $login, 'display_name' => $name, 'user_pass' => wp_generate_password(), 'role' => 'author',
    ])));
}

function lab_term(string $taxonomy, string $name): int {
    static $known = [];
    return $known[$taxonomy][$name] ??= (int) lab_checked(
        term_exists(wp_slash($name), $taxonomy) ?: wp_insert_term(wp_slash($name), $taxonomy)
    )['term_id'];
}

function lab_add_comments(int $post, int $parent, array $comments): array {
    $ids = [];
    foreach ($comments as $comment) {
        $ids[] = $id = lab_checked(wp_insert_comment(wp_slash([
            'comment_post_ID' => $post, 'comment_parent' => $parent, 'comment_type' => $comment['type'],
            'comment_author' => $comment['author'], 'comment_author_url' => $comment['url'],
            'comment_date' => $comment['date'] ?? current_time('mysql'), 'comment_content' => $comment['html'],
            'comment_approved' => (int) $comment['approved'],
        ])));
        lab_add_comments($post, $id, $comment['replies']);
    }
    return $ids;
}

function lab_add_posts(array $posts): array {
    // These count or scan all posts after each new one.
    remove_action('transition_post_status', '_update_term_count_on_transition_post_status');
    wp_defer_term_counting(true);
    wp_defer_comment_counting(true);
    $ids = [];
    foreach ($posts as $post) {
        $ids[] = $id = lab_checked(wp_insert_post(wp_slash([
            'post_title' => $post['title'], 'post_content' => $post['html'], 'post_date' => $post['date'] ?? '',
            'post_name' => $post['slug'], 'post_status' => $post['status'], 'post_type' => $post['type'],
            'post_password' => $post['password'], 'post_author' => lab_author($post['author']),
            'post_category' => array_map(fn($name) => lab_term('category', $name), $post['categories']),
            'tags_input' => array_map(fn($name) => lab_term('post_tag', $name), $post['tags']),
        ]), true));
        if ($post['sticky']) stick_post($id);
        lab_add_comments($id, 0, $post['comments']);
    }
    wp_defer_term_counting(false);
    wp_defer_comment_counting(false);
    return $ids;
}

function lab_truth(): array {
    return array_map(fn($post) => [
        'id' => $post->ID, 'url' => get_permalink($post), 'title' => $post->post_title, 'date' => $post->post_date,
        'author' => get_userdata($post->post_author)->display_name,
        'categories' => wp_list_pluck(get_the_terms($post, 'category') ?: [], 'name'),
        'tags' => wp_list_pluck(get_the_terms($post, 'post_tag') ?: [], 'name'),
        'html' => apply_filters('the_content', $post->post_content),
        'comments' => array_map(fn($comment) => [
            'id' => (int) $comment->comment_ID, 'parent' => (int) $comment->comment_parent ?: null,
            'author' => $comment->comment_author, 'date' => $comment->comment_date, 'html' => $comment->comment_content,
        ], get_comments(['post_id' => $post->ID, 'status' => 'approve', 'type' => 'comment', 'order' => 'ASC'])),
    ], get_posts(['numberposts' => -1, 'has_password' => false, 'orderby' => 'ID', 'order' => 'ASC']));
}

echo json_encode((fn($data) => eval($lab_code))($lab_data), JSON_THROW_ON_ERROR);
