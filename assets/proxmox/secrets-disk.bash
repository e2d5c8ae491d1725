# --- A new VM gets its secrets on a small disk. A snippet would not do: whoever may configure any VM can attach it to theirs.

secrets_slot=scsi30

# Writes the selected node's secrets into the current folder, as they are to lie in /var/lib/cdk8s-gitops.
lay_out_secrets() {
  local registry
  mkdir -p secrets/registries
  if [[ $role == agent ]]; then
    printf %s "${agent_token:-$token}" >secrets/token
  else
    printf %s "$token" >secrets/token
    if $has_agent_token; then printf %s "$agent_token" >secrets/agent-token; fi
  fi
  for registry in "${registries[@]}"; do
    printf %s "$(<"$state/registries/$registry")" >"secrets/registries/$registry"
  done
  if ! $is_first || $initialized; then
    printf true >join-only
  elif [[ $git_password ]]; then
    mkdir secrets/git
    printf %s "$git_username" >secrets/git/username
    printf %s "$git_password" >secrets/git/password
  elif [[ $git_ssh_key ]]; then
    mkdir secrets/git
    printf '%s\n' "$git_ssh_key" >secrets/git/sshPrivateKey
  fi
}

# The disk also says whether the node may initialize the cluster, so that right lasts until a boot has used it.
attach_secrets() {
  local folder
  if has_disk "$secrets_slot" cdk8s-secrets; then return; fi
  new_folder /run # In memory.
  if ! $dry_run; then
    (
      umask 077
      mkdir "$folder/files"
      cd "$folder/files"
      lay_out_secrets
      tar --create --file ../secrets.raw -- *
    )
    truncate --size %1M "$folder/secrets.raw"
  fi
  run qm set "$id" "--$secrets_slot" \
    "$node_storage:0,import-from=$folder/secrets.raw$(format_on "$node_storage"),serial=cdk8s-secrets,backup=0,replicate=0"
  $dry_run || rm -rf "$folder"
}

# destroy_secrets_disk ID. Proxmox lets no disk of a protected VM go.
destroy_secrets_disk() {
  local conf status=0 unlink=(qm disk unlink "$1" --idlist "$secrets_slot" --force 1)
  conf=$(conf_of "$1")
  if [[ $(setting_in "$conf" protection) != 1 ]]; then
    run "${unlink[@]}"
    return
  fi
  # An interruption must not leave it unprotected.
  (
    trap '' HUP INT TERM PIPE
    run qm set "$1" --protection 0 && run "${unlink[@]}" || status=$?
    run qm set "$1" --protection 1 && exit "$status"
  ) || status=$?
  [[ $(setting_in "$conf" protection) == 1 ]] || die "VM $1 is not protected. Set that again with qm set."
  return "$status"
}

# For a VM that did not start. The next run attaches them again.
detach_secrets() { if [[ $(qm status "$id") == 'status: stopped' ]]; then destroy_secrets_disk "$id"; fi; }

# is_wiped VOLUME TRIES. The first boot fills the disk with zeros once it has its copy.
is_wiped() {
  local path format=raw try
  path=$(pvesm path "$1") || return
  if [[ $1 == *.qcow2 ]]; then format=qcow2; fi
  for ((try = 1; ; try++)); do
    if qemu-img compare -q -U -T none -f "$format" -F raw "$path" null-co://; then return; fi
    ((try < $2)) || return 1
    sleep 10
  done
}

# On a storage that copies on write, such as ZFS, the secrets outlast the zeros. So the volume itself is destroyed.
remove_secrets_disks() {
  local node vm conf drive tries=30
  for node in $(printf '%s\n' "${!vm_id[@]}" | sort); do
    vm=${vm_id[$node]} conf=$(conf_of "${vm_id[$node]}")
    [[ ${vm_host[$node]} == "$this_host" && ! ${vm_unfinished[$node]} ]] || continue
    drive=$(setting_in "$conf" "$secrets_slot")
    [[ $drive, == *,serial=cdk8s-secrets,* ]] || continue
    if ! $dry_run && [[ " ${to_create[*]} " == *" $node "* ]]; then
      say "Waiting for $node to take its secrets"
      is_wiped "${drive%%,*}" "$tries" || tries=1 # The others have had that time too.
    fi
    if [[ $(sed -n '/^\[/,$p' "$conf") == *serial=cdk8s-secrets* ]]; then
      say "warning: a snapshot of $node (VM $vm) keeps the disk that brought its secrets. Delete it, and run this again."
    elif grep -q "^delete:.*$secrets_slot" "$conf"; then
      say "warning: $node (VM $vm) keeps the disk that brought its secrets until Proxmox restarts it: qm reboot $vm"
    elif ! is_wiped "${drive%%,*}" 1; then
      $dry_run || say "warning: $node (VM $vm) has not taken its secrets yet. Once it has booted, run this again to remove their disk."
    elif ! destroy_secrets_disk "$vm" || { ! $dry_run && [[ $(setting_in "$conf" "$secrets_slot") ]]; }; then
      say "warning: $node (VM $vm) still has the disk that brought its secrets. Run this again."
    fi
  done
}
